# find_package(Billhook) gives Billhook::billhook: the headers and the library that a stage of your own links.
include(CMakeFindDependencyMacro)
find_dependency(nlohmann_json 3.11)
find_dependency(range-v3)
find_dependency(SQLite3 3.35)
include(${CMAKE_CURRENT_LIST_DIR}/BillhookTargets.cmake)
