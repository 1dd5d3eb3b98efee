#include "syscalls/selection.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <phost/cxx/error.hpp>
#include <phost/cxx/nearest.hpp>

namespace phost {
namespace {

constexpr std::pair<std::string_view, uint32_t> classes[] = {
    {"file", PHOST_CLASS_FILE},       {"desc", PHOST_CLASS_DESC},
    {"network", PHOST_CLASS_NETWORK}, {"net", PHOST_CLASS_NETWORK},
    {"process", PHOST_CLASS_PROCESS}, {"memory", PHOST_CLASS_MEMORY},
    {"signal", PHOST_CLASS_SIGNAL},   {"ipc", PHOST_CLASS_IPC}};

bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  text.remove_prefix(found ? prefix.size() : 0);
  return found;
}

struct Word {
  explicit Word(std::string_view text) {
    take_prefix(text, "trace=");
    negated = take_prefix(text, "!");
    pattern = text == "all" ? "*" : text;
    take_prefix(text, "%");
    for (const auto& [name, bit] : classes) {
      traits |= name == text ? bit : 0;
    }
  }

  [[nodiscard]] bool matches(const Syscall& syscall) const {
    // A name is a view of a whole C string.
    return (syscall.traits & traits) != 0 ||
           (!syscall.name.empty() && fnmatch(pattern.c_str(), syscall.name.data(), 0) == 0);
  }

  std::string pattern;
  uint32_t traits = 0;
  bool negated;
};

}  // namespace

Selection::Selection(Catalogs& catalogs, const phost_abi& kernel_abi) {
  for (const phost_abi* abi : {&kernel_abi, kernel_abi.compat}) {
    if (abi != nullptr) {
      const Catalog& catalog = catalogs.of(*abi);
      parts_.push_back({&catalog, std::vector<Choice>(catalog.count())});
    }
  }
}

bool Selection::names_syscalls(std::string_view text) const {
  const Word word(text);
  for (const Part& part : parts_) {
    for (uint32_t number = 0; number < part.catalog->count(); ++number) {
      if (word.matches(part.catalog->syscall(number))) {
        return true;
      }
    }
  }
  return false;
}

void Selection::add(const std::vector<std::string>& words) {
  bool negated = false;
  for (const std::string& text : words) {
    const Word word(text);
    if (!names_syscalls(text)) {
      reject(word.pattern);
    }
    negated = negated || word.negated;
    narrowed_ = narrowed_ || !negated || word.pattern == "*";
    all_ = word.pattern == "*" ? !negated : all_;
    for (Part& part : parts_) {
      for (uint32_t number = 0; number < part.catalog->count(); ++number) {
        const bool whole = word.matches(part.catalog->syscall(number));
        const Choice choice = negated ? Choice::unwanted : Choice::wanted;
        part.choices[number] = whole ? choice : part.choices[number];
        if (&part == parts_.data() && whole) {
          operations_.erase(number);
        } else if (&part == parts_.data()) {
          choose_operations(number, word.pattern, choice);
        }
      }
    }
  }
}

void Selection::choose_operations(uint32_t number, const std::string& pattern, Choice choice) {
  for (const Variant& variant : parts_[0].catalog->syscall(number).variants) {
    if (!variant.operation.empty() &&
        fnmatch(pattern.c_str(), std::string(variant.operation).c_str(), 0) == 0) {
      operations_[number][variant.operation] = choice;
    }
  }
}

// Without arguments: wanted if any operation is.
Selection::Choice Selection::choice_of_operation(uint32_t number, const uint64_t* arguments) const {
  const auto chosen = operations_.find(number);
  if (chosen == operations_.end()) {
    return Choice::unsaid;
  }
  const Syscall& syscall = parts_[0].catalog->syscall(number);
  for (const auto& [operation, choice] : chosen->second) {
    if (arguments != nullptr ? operation == syscall.variant_for(arguments).operation
                             : choice == Choice::wanted) {
      return choice;
    }
  }
  return Choice::unsaid;
}

void Selection::reject(std::string_view word) const {
  std::vector<std::string_view> known;
  for (const Part& part : parts_) {
    for (uint32_t number = 0; number < part.catalog->count(); ++number) {
      known.push_back(part.catalog->syscall(number).name);
    }
  }
  for (const auto& [name, bit] : classes) {
    known.push_back(name);
  }
  const std::string_view near = nearest(word, known);
  throw Error(PHOST_BAD_INPUT, "unknown syscall '" + std::string(word) + "'",
              near.empty() ? "give a name such as openat, a glob such as 'open*', or a class: "
                             "file, desc, network, process, memory, signal or ipc"
                           : "did you mean '" + std::string(near) + "'?");
}

bool Selection::contains(const phost_abi& abi, uint32_t number, const uint64_t* arguments) const {
  for (const Part& part : parts_) {
    if (&part.catalog->abi() == &abi && !part.catalog->syscall(number).name.empty()) {
      Choice choice =
          &part == parts_.data() ? choice_of_operation(number, arguments) : Choice::unsaid;
      choice = choice != Choice::unsaid ? choice : part.choices[number];
      return choice == Choice::wanted || (choice == Choice::unsaid && !narrowed_);
    }
  }
  return contains_unknown();
}

std::vector<phost_syscall_plan> Selection::plans() const {
  std::vector<phost_syscall_plan> plans;
  for (const Part& part : parts_) {
    const phost_abi& abi = part.catalog->abi();
    for (uint32_t number = 0; number < part.catalog->count(); ++number) {
      const Syscall& syscall = part.catalog->syscall(number);
      if (syscall.name.empty() || !contains(abi, number)) {
        continue;
      }
      for (const Variant& variant : syscall.variants) {
        // Calls of a combination that no plan can express get the next most specific plan.
        if (variant.selectors.size() <= PHOST_MAX_SELECTORS) {
          plans.push_back({.abi = &abi,
                           .rules = variant.rules.data(),
                           .rule_count = static_cast<uint32_t>(variant.rules.size()),
                           .number = number});
          std::ranges::copy(variant.selectors, plans.back().selectors);
        }
      }
    }
  }
  return plans;
}

}  // namespace phost
