cmake_minimum_required(VERSION 3.20)
project(export-csv CXX)

find_package(phost REQUIRED)
phost_add_plugin(export-csv csv.cpp)
