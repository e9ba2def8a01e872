# Defines Shadewright::shadewright (the command), Shadewright::static and Shadewright::shared, whose files are in the folders
# _shadewright_bin, _shadewright_lib and _shadewright_include.

set(_shadewright_command "${_shadewright_bin}/shadewright")
set(_shadewright_static "${_shadewright_lib}/libshadewright_c.a")
set(_shadewright_import "")
# What Rust's standard library needs of the system.
set(_shadewright_system "")
if(WIN32)
  string(APPEND _shadewright_command .exe)
  set(_shadewright_shared "${_shadewright_bin}/shadewright_c.dll")
  set(_shadewright_system kernel32 ntdll userenv ws2_32 dbghelp)
  if(MINGW)
    set(_shadewright_import "${_shadewright_lib}/libshadewright_c.dll.a")
  else()
    set(_shadewright_static "${_shadewright_lib}/shadewright_c.lib")
    set(_shadewright_import "${_shadewright_lib}/shadewright_c.dll.lib")
  endif()
elseif(APPLE)
  set(_shadewright_shared "${_shadewright_lib}/libshadewright_c.dylib")
else()
  set(_shadewright_shared "${_shadewright_lib}/libshadewright_c.so")
  set(_shadewright_system pthread m ${CMAKE_DL_LIBS})
endif()

add_executable(Shadewright::shadewright IMPORTED)
set_target_properties(Shadewright::shadewright PROPERTIES IMPORTED_LOCATION "${_shadewright_command}")

add_library(Shadewright::static STATIC IMPORTED)
set_target_properties(Shadewright::static PROPERTIES
  IMPORTED_LOCATION "${_shadewright_static}"
  INTERFACE_INCLUDE_DIRECTORIES "${_shadewright_include}"
  INTERFACE_LINK_LIBRARIES "${_shadewright_system}")

add_library(Shadewright::shared SHARED IMPORTED)
set_target_properties(Shadewright::shared PROPERTIES
  IMPORTED_LOCATION "${_shadewright_shared}"
  IMPORTED_IMPLIB "${_shadewright_import}"
  INTERFACE_INCLUDE_DIRECTORIES "${_shadewright_include}")
