// A configuration file. The whole input also serves as a value to set in it.
#include <algorithm>

#include "config/config_text.hpp"
#include "target.hpp"

void phost::test::fuzz(Bytes input) {
  ConfigText config(as_text(input));
  const std::string value = "x" + std::string(as_text(input));
  config.set("fuzz.value", value);
  try {
    const ConfigText again(config.text());
    expect(std::ranges::any_of(again.lines(),
                               [&](const ConfigText::Line& line) {
                                 return line.key == "fuzz.value" && line.value == value;
                               }),
           "a value reads as it was set");
  } catch (const Error&) {
    expect(false, "what was written can be read");
  }
}
