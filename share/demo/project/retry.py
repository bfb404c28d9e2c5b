def delays(tries: int) -> list[int]:
    """Seconds to wait after each error that occured, untill the tries are used up."""
    return [2 ** n for n in range(tries)]
