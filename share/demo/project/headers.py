def for_link(page: str) -> dict[str, str]:
    """The headers that are neccessary to follow a link on `page`."""
    return {"Referer": page}
