#include <billhook/agent/dialect-inl.hpp>
#include <billhook/agent/engine-inl.hpp>
