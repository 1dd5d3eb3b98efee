// Implementing phost.unwinder/1 with a class.
#pragma once

#include <phost/unwinder.h>

#include <phost/cxx/plugin.hpp>

namespace phost::unwind {

// Unwinder is constructed from the host. Its `unwind(job)` gets only ABIs that have a frame model,
// and returns why the stack ends.
template <class Unwinder>
constexpr phost_unwinder unwinder_table(phost_stack_request request) {
  return {.size = sizeof(phost_unwinder),
          .request = request,
          .open = open_instance<Unwinder>,
          .unwind =
              [](void* instance, phost_unwind_job* job) {
                job->count = 0;
                job->end = PHOST_STACK_NO_UNWIND_INFO;
                try {
                  if (job->abi->frames != nullptr) {
                    job->end = static_cast<Unwinder*>(instance)->unwind(*job);
                  }
                } catch (const std::exception&) {
                  job->end = PHOST_STACK_NO_OBJECT;  // a corrupt file asked for too much memory
                }
              },
          .close = close_instance<Unwinder>};
}

}  // namespace phost::unwind
