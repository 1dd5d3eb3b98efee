cmake_minimum_required(VERSION 3.20)
project(acme C)

find_package(phost REQUIRED)
phost_add_plugin(acme acme.c)
add_executable(tune tune.c)
