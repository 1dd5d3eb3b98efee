phost_add_plugin(export-flamegraph export-kit fmt::fmt)

# Joins page/ into one document, and that into a string literal.
file(GLOB parts CONFIGURE_DEPENDS page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${parts})
foreach(part IN ITEMS profile paint graph strip controls)
  file(READ page/${part}.js source)
  string(APPEND script "${source}")
endforeach()
file(READ page/style.css style)
file(READ page/page.html page)
string(CONFIGURE "${page}" page @ONLY)
file(CONFIGURE OUTPUT page.inc CONTENT "R\"page(@page@)page\"\n" @ONLY)
target_include_directories(export-flamegraph PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
