// libFuzzer's entry points. $FUZZ_TARGET names the target.
#include "targets.hpp"
#include <random>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace billhook::fuzz {

void gather(Json& value, std::vector<Json*>& all) {
  all.push_back(&value);
  if (!value.is_structured()) return;
  for (auto& inner : value) gather(inner, all);
}

/// Puts an awkward value, or another of the line's own, in one place. Changing bytes seldom leaves JSON valid, so by
/// itself that would test little but the JSON library.
std::string with_one_value_changed(Json line, std::minstd_rand& random) {
  static const auto awkward = parse_json(R"([null, true, 0, -1, 0.5, 1e-9, 1e300, -1e300, 253402300800, 1e10,
      9223372036854775807, -9223372036854775808, 18446744073709551615, "", " ", "\u0000", "\n", "-x", "../x",
      "9999-12-31T23:59:59-12:00", "1970-01-01T00:00:00+12:00", [], [null], [[]], {}, {"": null}])");
  std::vector<Json*> places;
  gather(line, places);
  auto& place = *places[random() % places.size()];
  if (place.is_string() && random() % 2 == 0) {
    auto text = place.get<std::string>();
    const auto size = text.size();
    text.resize(size + 32);
    text.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(text.data()), size, text.size()));
    place = text;
  } else {
    place = Json(random() % 4 == 0 ? *places[random() % places.size()] : awkward[random() % awkward.size()]);
  }
  return dump(line);
}

}  // namespace billhook::fuzz

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
  using namespace billhook;
  std::minstd_rand random(seed);
  auto lines = split({reinterpret_cast<const char*>(data), size}, '\n');
  if (lines.empty() || random() % 3 == 0) return LLVMFuzzerMutate(data, size, most);
  auto& line = lines[random() % lines.size()];
  auto value = parse_json(line);
  if (!value.is_structured()) return LLVMFuzzerMutate(data, size, most);
  line = fuzz::with_one_value_changed(std::move(value), random);
  return terminated(lines, '\n').copy(reinterpret_cast<char*>(data), most);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto target = billhook::fuzz::targets.at(billhook::sys::env("FUZZ_TARGET"));
  target({reinterpret_cast<const char*>(data), size});
  return 0;
}
