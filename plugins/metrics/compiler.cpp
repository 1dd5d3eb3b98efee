#include "compiler.hpp"

#include <Poco/Ascii.h>
#include <Poco/String.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <phost/cxx/error.hpp>

namespace phost::metrics {
namespace {

using Operation = Formula::Operation;
using Step = Formula::Step;

// Of parentheses, signs, conditions and named metrics together.
constexpr int max_depth = 500;

struct Infix {
  char sign;
  int strength;
  Operation operation;
};

constexpr Infix infixes[] = {
    {'|', 1, Operation::either},   {'^', 2, Operation::differ},   {'&', 3, Operation::both},
    {'<', 4, Operation::less},     {'>', 4, Operation::greater},  {'+', 5, Operation::add},
    {'-', 5, Operation::subtract}, {'*', 6, Operation::multiply}, {'/', 6, Operation::divide},
    {'%', 6, Operation::modulo},
};

Error bad_expression(const std::string& cause) {
  return {PHOST_BAD_INPUT, cause,
          "correct its MetricExpr; in an event's name, write - , = as \\- \\, \\= and / as @"};
}

// What the parsers of a metric and of those that it names have in common.
struct Compilation {
  const Definitions& definitions;
  const Facts& facts;
  Formula formula;
  std::map<const Definition*, std::optional<Step>> metrics;  // without a step while being parsed
  int depth = 0;
};

class Parser {
 public:
  static Step parse(const Definition& metric, Compilation& shared) {
    const auto [entry, is_new] = shared.metrics.emplace(&metric, std::nullopt);
    if (is_new) {
      Parser parser(metric, shared);
      entry->second = parser.conditional();
      if (!parser.rest_.empty()) {
        throw parser.expected("an operator");
      }
    } else if (!entry->second) {
      throw bad_expression(fmt::format("'{}' is defined in terms of itself", metric.name));
    }
    return *entry->second;
  }

 private:
  Parser(const Definition& metric, Compilation& shared)
      : metric_(metric), shared_(shared), formula_(shared.formula), rest_(metric.expression) {
    advance(0);
  }

  [[nodiscard]] Error expected(std::string_view what) const {
    return bad_expression(fmt::format("'{}' needs {} at {}", metric_.name, what,
                                      rest_.empty() ? "its end" : fmt::format("'{:.30}'", rest_)));
  }

  void advance(size_t count) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n", count), rest_.size()));
  }

  [[nodiscard]] size_t word_length() const {
    size_t length = 0;
    while (length < rest_.size() && (Poco::Ascii::isAlphaNumeric(rest_[length]) ||
                                     std::string_view("_.:@\\").contains(rest_[length]))) {
      length += rest_[length] == '\\' ? 2 : 1;
    }
    return std::min(length, rest_.size());
  }

  // A sign or a whole word.
  bool take(std::string_view token) {
    const bool found = rest_.starts_with(token) && word_length() <= token.size();
    advance(found ? token.size() : 0);
    return found;
  }

  void require(std::string_view token) {
    if (!take(token)) {
      throw expected(fmt::format("'{}'", token));
    }
  }

  std::string name() {
    const size_t length = word_length();
    if (length == 0) {
      throw expected("a number or a name");
    }
    std::string text;
    for (size_t i = 0; i < length; ++i) {
      const bool escaped = rest_[i] == '\\' && i + 1 < length;
      text += escaped ? rest_[++i] : rest_[i] == '@' ? '/' : rest_[i];
    }
    advance(length);
    return text;
  }

  Step deeper(Step (Parser::*rule)()) {
    if (++shared_.depth > max_depth) {
      throw bad_expression(fmt::format("it nests more than {} deep", max_depth));
    }
    const Step step = (this->*rule)();
    --shared_.depth;
    return step;
  }

  Step conditional() {
    const Step yes = binary(0);
    if (!take("if")) {
      return yes;
    }
    const Step condition = binary(0);
    require("else");
    return formula_.choose(condition, yes, deeper(&Parser::conditional));
  }

  // Takes the operators that bind more strongly than `weakest`.
  Step binary(int weakest) {
    Step left = deeper(&Parser::operand);
    while (!rest_.empty()) {
      const auto* infix = std::ranges::find(infixes, rest_.front(), &Infix::sign);
      if (infix == std::end(infixes) || infix->strength <= weakest) {
        break;
      }
      advance(1);
      left = formula_.apply(infix->operation, left, binary(infix->strength));
    }
    return left;
  }

  Step operand() {
    if (take("-")) {
      const Step negated = deeper(&Parser::operand);
      return formula_.apply(Operation::subtract, formula_.number(0), negated);
    }
    if (take("(")) {
      const Step inner = conditional();
      require(")");
      return inner;
    }
    if (take("#")) {
      return formula_.number(shared_.facts.constant(name()));
    }
    if (!rest_.empty() && (Poco::Ascii::isDigit(rest_.front()) || rest_.front() == '.')) {
      double value = 0;
      const auto read = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
      // A name may start with a digit too.
      if (const size_t length = read.ptr - rest_.data();
          read.ec == std::errc() && length >= word_length()) {
        advance(length);
        return formula_.number(value);
      }
    }
    const std::string word = name();
    return take("(") ? call(word) : reference(word);
  }

  Step call(const std::string& function) {
    Step result = 0;
    if (function == "has_event" || function == "source_count") {
      const auto sources = static_cast<double>(shared_.facts.sources(name()));
      result = formula_.number(function == "has_event" ? sources != 0 : sources);
    } else if (function == "min" || function == "max" || function == "d_ratio") {
      const Step first = conditional();
      require(",");
      result = formula_.apply(function == "min"   ? Operation::minimum
                              : function == "max" ? Operation::maximum
                                                  : Operation::ratio,
                              first, conditional());
    } else {
      throw Error(PHOST_BAD_INPUT, fmt::format("there is no function '{}'", function),
                  "the functions are min, max, d_ratio, has_event and source_count");
    }
    require(")");
    return result;
  }

  Step reference(const std::string& word) {
    // A metric may be named after the event that it is computed from.
    if (const Definition* other = shared_.definitions.find(word);
        other != nullptr && other != &metric_) {
      return parse(*other, shared_);
    }
    const Step count = formula_.event(word);
    const bool in_seconds = word == "duration_time" || word == "user_time" || word == "system_time";
    return in_seconds ? formula_.apply(Operation::divide, count, formula_.number(1e9)) : count;
  }

  const Definition& metric_;
  Compilation& shared_;
  Formula& formula_;
  std::string_view rest_;
};

}  // namespace

Compiled compile(const Definition& metric, const Definitions& others, const Facts& facts) {
  Compilation shared{others, facts};
  const Step value = Parser::parse(metric, shared);
  double scale = 1;
  const char* end = metric.scale_unit.data() + metric.scale_unit.size();
  const char* unit = std::from_chars(metric.scale_unit.data(), end, scale).ptr;
  Formula& formula = shared.formula;
  formula.finish(formula.apply(Operation::multiply, value, formula.number(scale)));
  return {std::move(formula), Poco::trim(std::string(unit, end))};
}

}  // namespace phost::metrics
