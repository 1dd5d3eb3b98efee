// Providing and using interfaces from C++.
#pragma once

#include <phost/plugin.h>

#include <phost/cxx/error.hpp>
#include <string_view>

namespace phost {

// A zeroed ABI struct with its size filled in.
template <class Struct>
constexpr Struct sized() {
  Struct value{};
  value.size = sizeof(Struct);
  return value;
}

// Finds an interface or throws. A null name accepts any implementation.
template <class Table>
const Table& require(const phost_host& host, const char* id, const char* name = nullptr) {
  const void* table = nullptr;
  check(host.find, &host, id, name, &table);
  return *static_cast<const Table*>(table);
}

inline std::string_view setting(const phost_host& host, const char* key,
                                std::string_view otherwise = {}) {
  const char* value = host.setting(&host, key);
  return value != nullptr ? value : otherwise;
}

// The `open` and `close` of a table whose instance is a class constructed from the host.
template <class Class>
phost_status open_instance(const phost_host* host, void** instance, phost_error* error) {
  return guard(error, [&] { *instance = new Class(*host); });
}
template <class Class>
void close_instance(void* instance) {
  delete static_cast<Class*>(instance);
}

// Owns an instance of a table whose `open` takes the host, the instance and an error.
template <class Table>
class Instance {
 public:
  Instance(const phost_host& host, const Table& table) : table_(table) {
    check(table.open, &host, &instance_);
  }
  Instance(const phost_host& host, const char* id, const char* name = nullptr)
      : Instance(host, require<Table>(host, id, name)) {}
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance() { table_.close(instance_); }

  const Table* operator->() const { return &table_; }
  [[nodiscard]] void* get() const { return instance_; }

 private:
  const Table& table_;
  void* instance_ = nullptr;
};

}  // namespace phost
