cmake_minimum_required(VERSION 4.4)
project(acme C)

find_package(phost REQUIRED)
phost_add_plugin(acme acme.c)
add_executable(tune tune.c)
