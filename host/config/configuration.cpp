#include "config/configuration.hpp"

#include <Poco/String.h>
#include <Poco/Util/LayeredConfiguration.h>
#include <Poco/Util/MapConfiguration.h>
#include <fmt/core.h>

#include <phost/cxx/nearest.hpp>

#include "cli/values.hpp"
#include "config/config_file.hpp"
#include "config/config_text.hpp"
#include "plugins/registry.hpp"

namespace phost {
namespace {

constexpr const char* system_file = "/etc/phostconfig";

enum class Kind { word, number, boolean, path, paths };

struct Known {
  std::string_view key;
  Kind kind;
};

// Other names are passed on as they are, since any plugin may have settings.
constexpr Known known[] = {
    {"buildid.dir", Kind::path},
    {"call-graph.dump-size", Kind::number},
    {"call-graph.record-mode", Kind::word},
    {"ftrace.tracefs", Kind::path},
    {"perf.privilege", Kind::word},
    {"perf.sysfs", Kind::path},
    {"stat.metrics-files", Kind::paths},
    {"symbols.debug-dirs", Kind::paths},
    {"symbols.demangle", Kind::boolean},
    {"symbols.kallsyms", Kind::path},
    {"symbols.symfs", Kind::path},
    {"unwind.stitch-lbr", Kind::boolean},
    {"unwind.style", Kind::word},
};

// As whoever reads the setting expects it. Throws if it is not of the setting's kind.
std::string usable_value(const std::string& key, std::string value) {
  const auto* setting = std::ranges::find(known, key, &Known::key);
  if (setting == std::end(known) || value.empty()) {
    return value;
  }
  try {
    if (setting->kind == Kind::number) {
      parse_number(value, UINT32_MAX);
    } else if (setting->kind == Kind::boolean) {
      const size_t choice =
          parse_choice(Poco::toLower(value), {"false", "true", "no", "yes", "off", "on", "0", "1"});
      return std::to_string(choice % 2);
    }
  } catch (const Error& error) {
    throw error.context(key);
  }
  if (const char* home = secure_getenv("HOME"); home != nullptr && setting->kind >= Kind::path) {
    if (setting->kind == Kind::paths) {
      Poco::replaceInPlace(value, std::string(":~/"), fmt::format(":{}/", home));
    }
    return value.starts_with("~/") ? home + value.substr(1) : value;
  }
  return value;
}

// The file that counts most comes first.
std::vector<std::string> files_of(ConfigScope scope) {
  std::vector<std::string> files;
  const char* only = secure_getenv("PHOST_CONFIG");
  if (only != nullptr && *only != '\0' && scope == ConfigScope::both) {
    return {only};
  }
  if (const char* home = secure_getenv("HOME"); home != nullptr && scope != ConfigScope::system) {
    files.push_back(fmt::format("{}/.phostconfig", home));
  }
  if (scope != ConfigScope::user) {
    files.emplace_back(system_file);
  }
  return files;
}

void note_slip(const std::string& key, Registry& registry) {
  std::vector<std::string_view> keys;
  for (const Known& setting : known) {
    keys.push_back(setting.key);
  }
  if (const std::string_view meant = nearest(key, keys); meant != key) {
    registry.tell(fmt::format("phost itself has no setting '{}'{}", key,
                              meant.empty() ? "" : fmt::format("; did you mean '{}'?", meant)));
  }
}

}  // namespace

std::map<std::string, std::string> read_settings(ConfigScope scope, Registry& registry) {
  std::map<std::string, std::string> settings;
  Poco::AutoPtr<Poco::Util::LayeredConfiguration> layers(new Poco::Util::LayeredConfiguration);
  int priority = 0;
  for (const std::string& path : files_of(scope)) {
    Poco::AutoPtr<Poco::Util::MapConfiguration> layer(new Poco::Util::MapConfiguration);
    try {
      const ConfigText text(read_config_file(path));
      for (const ConfigText::Line& line : text.lines()) {
        if (!line.key.empty()) {
          usable_value(line.key, line.value);
          layer->setString(line.key, line.value);
          settings.emplace(line.key, "");
        }
      }
    } catch (const Error& error) {
      if (error.status() != PHOST_NOT_PERMITTED) {
        throw error.context("cannot use the settings in " + path);
      }
      registry.tell(fmt::format("ignoring {}: {}; {}", path, error.what(), error.remedy()));
    }
    layers->add(layer, priority++);
  }
  for (auto& [key, value] : settings) {
    value = layers->getRawString(key);
  }
  // An empty value restores the default.
  std::erase_if(settings, [](const auto& setting) { return setting.second.empty(); });
  return settings;
}

void apply_settings(Registry& registry) {
  for (const auto& [key, value] : read_settings(ConfigScope::both, registry)) {
    registry.set(key, usable_value(key, value));
  }
}

void change_settings(ConfigScope scope, const std::vector<std::string>& words, Registry& registry) {
  const std::vector<std::string> files = files_of(scope);
  if (files.empty() || (scope != ConfigScope::system && files.front() == system_file)) {
    throw Error(PHOST_BAD_INPUT, "there is no user's file to change", "set HOME, or use --system");
  }
  try {
    ConfigText text(read_config_file(files.front()));
    for (const std::string& word : words) {
      const size_t equals = word.find('=');
      const std::string key = canonical_key(word.substr(0, equals));
      const std::string value = Poco::trim(word.substr(equals + 1));
      usable_value(key, value);
      text.set(key, value);
      if (!value.empty()) {
        note_slip(key, registry);
      }
    }
    write_config_file(files.front(), text.text());
  } catch (const Error& error) {
    throw error.context("cannot change " + files.front());
  }
}

}  // namespace phost
