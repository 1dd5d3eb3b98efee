#include "debug-info/library_search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <elf-object/locator.hpp>
#include <elf-object/regular_file.hpp>
#include <filesystem>
#include <procfs/kernel_file.hpp>
#include <set>

#include "debug-info/elf/tables.hpp"

namespace phost::symbols {
namespace {

using Paths = std::vector<std::string>;

std::unique_ptr<elf::File> open_real(const std::string& path) {
  std::error_code ignored;
  const std::string real = std::filesystem::canonical(path, ignored);
  return elf::File::open(elf::open_regular(real), real);
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

Paths paths_in(const char* variable) {
  const char* value = secure_getenv(variable);
  return elf::split_path_list(value != nullptr ? value : "");
}

void append(Paths& paths, const Paths& more) {
  paths.insert(paths.end(), more.begin(), more.end());
}

// An event's name holds only letters, digits and underscores, so "my_tool" fits "my-tool". Only a
// loose match lets "libstdc" fit "libstdc++.so.6", since "libc" must not prefer "libc++.so.1".
bool fits(std::string_view name, std::string_view path, bool loosely) {
  const auto is_plain = [](char letter) {
    return (letter >= '0' && letter <= '9') || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z');
  };
  const auto same = [&](char wanted, char letter) {
    return wanted == letter || (wanted == '_' && !is_plain(letter));
  };
  const std::string_view file = base_name(path);
  if (!std::ranges::equal(name, file.substr(0, name.size()), same)) {
    return false;
  }
  const std::string_view rest = file.substr(name.size());
  return rest.empty() || rest[0] == '.' || (loosely && !is_plain(rest[0]) && rest[0] != '_');
}

// The paths in glibc's cache, in the order in which the loader prefers them.
Paths cached_libraries() {
  const std::string content = procfs::read_file("/etc/ld.so.cache").value_or("");
  const size_t start = std::min(content.size(), content.find("glibc-ld.so.cache1.1"));
  const Reader cache(as_bytes(content).subspan(start));
  Paths paths;
  // A header of 48 bytes, then entries of 24 whose third word is the offset of a path.
  Reader entries = cache.at(48);
  for (uint32_t count = cache.at(20).u32(); count > 0 && entries.ok(); --count) {
    Reader path = cache.at(Reader(entries.take(24)).at(8).u32());
    paths.emplace_back(path.padded_text(path.remaining()));
  }
  return paths;
}

Paths own_folders(const elf::File& file, int64_t tag) {
  Paths folders;
  for (std::string list : dynamic_texts(file, tag)) {
    const std::string origin = elf::folder_of(file.path()) + ".";
    for (const std::string_view word : {"$ORIGIN", "${ORIGIN}"}) {
      for (size_t at = 0; (at = list.find(word, at)) != std::string::npos; at += origin.size()) {
        list.replace(at, word.size(), origin);
      }
    }
    append(folders, elf::split_path_list(list));
  }
  return folders;
}

// Follows the rules of ld.so(8), without running anything.
class Search {
 public:
  explicit Search(const char* program)
      : program_(program != nullptr ? open_real(program) : nullptr), cache_(cached_libraries()) {
    if (program_) {
      called_ = program;
    } else {
      program_ = open_real("/proc/self/exe");  // only to tell the machine
    }
  }

  [[nodiscard]] Files loaded(const std::string& name, bool loosely) const {
    if (called_.empty()) {
      return {};
    }
    if (fits(name, called_, loosely) || fits(name, program_->path(), loosely)) {
      return open_all({called_});
    }
    std::set<std::string> seen;
    for (std::deque queue = {called_}; !queue.empty(); queue.pop_front()) {
      const std::unique_ptr<elf::File> user = open_real(queue.front());
      for (const std::string& needed : user ? dynamic_texts(*user, DT_NEEDED) : Paths()) {
        Files files = seen.insert(needed).second ? library(needed, *user) : Files();
        if (!files.empty()) {
          if (fits(name, needed, loosely)) {
            return files;
          }
          queue.push_back(files[0]->path());
        }
      }
    }
    return {};
  }

  [[nodiscard]] Files installed(const std::string& name, bool loosely) const {
    Paths candidates;
    for (const std::string& folder : folders_of(*program_)) {
      append(candidates, procfs::list_directory(folder));
    }
    append(candidates, cache_);
    for (const std::string& candidate : candidates) {
      if (fits(name, candidate, loosely)) {
        if (Files files = library(std::string(base_name(candidate)), *program_); !files.empty()) {
          return files;
        }
      }
    }
    for (const std::string& folder : paths_in("PATH")) {
      if (Files files = open_all({fmt::format("{}/{}", folder, name)}); !files.empty()) {
        return files;
      }
    }
    return {};
  }

 private:
  [[nodiscard]] Paths folders_of(const elf::File& user) const {
    Paths folders;
    const Paths run_path = own_folders(user, DT_RUNPATH);
    if (run_path.empty()) {
      append(folders, own_folders(user, DT_RPATH));
      append(folders, own_folders(*program_, DT_RPATH));
    }
    append(folders, paths_in("LD_LIBRARY_PATH"));
    append(folders, run_path);
    return folders;
  }

  [[nodiscard]] Files library(const std::string& needed, const elf::File& user) const {
    if (needed.contains('/')) {
      return open_all({needed});
    }
    const auto in_first = [&](const Paths& folders) {
      Files files;
      for (size_t i = 0; i < folders.size() && files.empty(); ++i) {
        files = open_all({fmt::format("{}/{}", folders[i], needed)});
      }
      return files;
    };
    Files files = in_first(folders_of(user));
    if (files.empty()) {
      Paths cached;
      std::ranges::copy_if(cache_, std::back_inserter(cached),
                           [&](const std::string& path) { return base_name(path) == needed; });
      files = open_all(cached);
    }
    const std::string multiarch = PHOST_MULTIARCH;
    return files.empty() ? in_first({"/lib/" + multiarch, "/usr/lib/" + multiarch, "/lib64",
                                     "/usr/lib64", "/lib", "/usr/local/lib", "/usr/lib"})
                         : std::move(files);
  }

  // Those that the program could load.
  [[nodiscard]] Files open_all(const Paths& paths) const {
    Files files;
    std::set<std::string> seen;
    for (const std::string& path : paths) {
      std::unique_ptr<elf::File> file = open_real(path);
      if (file && file->header().e_machine == program_->header().e_machine &&
          file->word_size() == program_->word_size() && seen.insert(file->path()).second) {
        files.push_back(std::move(file));
      }
    }
    return files;
  }

  std::unique_ptr<elf::File> program_;
  std::string called_;  // empty if there is no program, or it is a script
  Paths cache_;
};

Files open_named(const std::string& path) {
  if (access(path.c_str(), R_OK) != 0) {
    throw os_error("cannot read " + path, errno, "check the path");
  }
  Files files;
  if (!files.emplace_back(open_real(path))) {
    throw Error(PHOST_BAD_INPUT, path + " is not an ELF file", "name a program or a library");
  }
  return files;
}

}  // namespace

Files find_object(const std::string& name, const char* program) {
  if (name.contains('/')) {
    return open_named(name);
  }
  const Search search(program);
  for (const auto step : {&Search::loaded, &Search::installed}) {
    for (const bool loosely : {false, true}) {
      if (Files files = (search.*step)(name, loosely); !files.empty()) {
        return files;
      }
    }
  }
  throw Error(PHOST_BAD_INPUT, fmt::format("no program or library is called \"{}\"", name),
              "use its file's name up to the first dot, as in libc, and if it is a library in an "
              "unusual place, add its folder to LD_LIBRARY_PATH");
}

}  // namespace phost::symbols
