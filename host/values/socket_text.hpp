// A socket's protocol and endpoints as text.
#pragma once

#include <phost/cxx/reader.hpp>

#include "text/buffer.hpp"

namespace phost {

// Writes a PHOST_CAPTURE_SOCKET in ASCII, such as TCP:[127.0.0.1:4000->127.0.0.1:80].
void put_socket(TextBuffer& out, Bytes capture);

}  // namespace phost
