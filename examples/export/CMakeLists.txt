cmake_minimum_required(VERSION 4.4)
project(export-csv CXX)

find_package(phost REQUIRED)
phost_add_plugin(export-csv csv.cpp)
