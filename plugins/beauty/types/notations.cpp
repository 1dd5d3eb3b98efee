// Values that have a customary way of being written: devices, addresses, dates, ioctl requests.
#include <arpa/inet.h>
#include <fmt/format.h>
#include <sys/sysmacros.h>

#include <ctime>

#include "builtins.hpp"

namespace phost::beauty {
namespace {

// Formatted text on the stack, cut short if it does not fit.
class Phrase {
 public:
  template <class... Arguments>
  Phrase& add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    const size_t room = sizeof text_ - 1 - length_;
    length_ += std::min(
        room, fmt::format_to_n(text_ + length_, room, format, std::forward<Arguments>(arguments)...)
                  .size);
    return *this;
  }
  [[nodiscard]] const char* text() const { return text_; }

 private:
  char text_[256] = {};
  size_t length_ = 0;
};

const Type& device(Parser& parser) {
  return parser.make({4}, [](const Value& value, Context& context) {
    context.out.begin(PHOST_MACRO, "makedev");
    context.out.number(major(value.number), PHOST_HEX);
    context.out.number(minor(value.number), PHOST_HEX);
    context.out.end();
  });
}

template <int Family, uint32_t Size>
const Type& internet_address(Parser& parser) {
  return parser.make(memory_shape(Size, 0), [](const Value& value, Context& context) {
    char text[INET6_ADDRSTRLEN];
    if (value.bytes.size() >= Size) {
      context.out.string(inet_ntop(Family, value.bytes.data(), text, sizeof text));
    } else {
      context.out.bytes(value.bytes, PHOST_BINARY | PHOST_CUT);
    }
  });
}

// [LENGTH]
const Type& hardware_address(Parser& parser) {
  const Operand length = parser.has_more() ? parser.operand() : Operand{Operand::From::length};
  return parser.make(memory_shape(0, 32), [length](const Value& value, Context& context) {
    Phrase phrase;
    const char* separator = "";
    for (const uint8_t byte : context.slice(value, 0, length.read(value, context).number).bytes) {
      phrase.add("{}{:02x}", std::exchange(separator, ":"), byte);
    }
    context.out.word(phrase.text());
  });
}

// "FORMAT" [, OPERAND]: a word made of one number, for notations such as 8192*1024.
const Type& spelled(Parser& parser) {
  const std::string_view format = parser.quoted();
  parser.accept(',');
  const Operand operand = parser.has_more() ? parser.operand() : Operand{};
  return parser.make({}, [format, operand](const Value& value, Context& context) {
    const uint64_t number = operand.read(value, context).number;
    context.out.word(Phrase().add(fmt::runtime(format), number).text());
  });
}

// SECONDS, FRACTION, DIGITS: in C, a remark with the local time.
const Type& date(Parser& parser) {
  const Operand seconds = parser.operand();
  const Operand fraction = parser.operand();
  const uint64_t digits = parser.constant();
  return parser.make({}, [=](const Value& value, Context& context) {
    const time_t whole = seconds.read(value, context).signed_number();
    const uint64_t part = fraction.read(value, context).number;
    tm local{};
    if (!context.out.spells_c() || (whole == 0 && part == 0) ||
        localtime_r(&whole, &local) == nullptr) {
      return;
    }
    Phrase phrase;
    phrase.add("{}-{:02}-{:02}T{:02}:{:02}:{:02}", local.tm_year + 1900L, local.tm_mon + 1,
               local.tm_mday, local.tm_hour, local.tm_min, local.tm_sec);
    if (part != 0) {
      phrase.add(".{:0{}}", part, digits);
    }
    const long minutes = local.tm_gmtoff / 60;
    context.out.remark(phrase.add("{:+05}", minutes / 60 * 100 + minutes % 60).text());
  });
}

// The supported architectures number their errors alike.
const Type& error_number(Parser& parser) {
  return parser.make({4}, [](const Value& value, Context& context) {
    const int64_t number = value.signed_number();
    if (const char* name = number != 0 ? strerrorname_np(std::abs(number)) : nullptr) {
      context.out.word(Phrase().add("{}{}", number < 0 ? "-" : "", name).text());
    } else {
      context.out.number(number, PHOST_SIGNED);
    }
  });
}

// Clock ticks, which user space always sees as hundredths of a second.
const Type& ticks(Parser& parser) {
  return parser.make({parser.word_size()}, [](const Value& value, Context& context) {
    context.out.number(value.number, PHOST_UNSIGNED);
    if (value.number != 0 && context.out.spells_c()) {
      context.out.remark(Phrase().add("{}.{:02} s", value.number / 100, value.number % 100).text());
    }
  });
}

// A wait status as the C condition that holds for it.
const Type& wait_condition(Parser& parser) {
  const phost_names signals = parser.library.uapi.names(*Uapi::table("signal_names"));
  return parser.make({4}, [signals](const Value& value, Context& context) {
    const uint64_t low = value.number & 0x7f;
    const uint64_t high = value.number >> 8 & 0xff;
    Phrase phrase;
    const auto add_signal = [&](uint64_t number) {
      const phost_name* end = signals.names + signals.count;
      const phost_name* found = std::find_if(
          signals.names, end, [&](const phost_name& name) { return name.value == number; });
      found != end ? phrase.add("{}", found->text) : phrase.add("{}", number);
    };
    if (value.number == 0xffff) {
      phrase.add("WIFCONTINUED(s)");
    } else if (low == 0) {
      phrase.add("WIFEXITED(s) && WEXITSTATUS(s) == {}", high);
    } else if (low == 0x7f) {
      phrase.add("WIFSTOPPED(s) && WSTOPSIG(s) == ");
      add_signal(high & 0x7f);
      phrase.add("{}", (high & 0x80) != 0 ? " | 0x80" : "");
    } else {
      phrase.add("WIFSIGNALED(s) && WTERMSIG(s) == ");
      add_signal(low);
      phrase.add("{}", (value.number & 0x80) != 0 ? " && WCOREDUMP(s)" : "");
    }
    context.out.word(phrase.text());
  });
}

// TYPE: the names of an ioctl request, or else that type. Outside C, a request whose argument is
// decoded stands alone.
const Type& request(Parser& parser) {
  const Type& unnamed = parser.type();
  Uapi& uapi = parser.library.uapi;
  return parser.make({4}, [&uapi, &unnamed](const Value& value, Context& context) {
    const std::span<const Constant> named = uapi.requests(value.number);
    if (named.empty()) {
      unnamed.print(value, context);
      return;
    }
    Phrase phrase;
    const char* separator = "";
    for (const Constant& candidate : named) {
      if (named.size() > 1 && !context.out.spells_c() && Uapi::declares(candidate.name)) {
        context.out.word(candidate.name);
        return;
      }
      phrase.add("{}{}", std::exchange(separator, " or "), candidate.name);
    }
    context.out.word(phrase.text());
  });
}

constexpr Builtin builtins[] = {
    {"device", device},
    {"ipv4", internet_address<AF_INET, 4>},
    {"ipv6", internet_address<AF_INET6, 16>},
    {"hardware_address", hardware_address},
    {"spelled", spelled},
    {"date", date},
    {"ticks", ticks},
    {"error_number", error_number},
    {"wait_condition", wait_condition},
    {"request", request},
};

}  // namespace

constinit const std::span<const Builtin> notation_types = builtins;

}  // namespace phost::beauty
