# From decoders' values to text. Apart from the rest, so that a decoder's tests print as phost does.
file(GLOB sources CONFIGURE_DEPENDS *.cpp ../values/*.cpp)
add_library(phost-syscalls STATIC ${sources})
target_link_libraries(phost-syscalls PUBLIC phost-loader)
phost_reuse_precompiled(phost-syscalls)
