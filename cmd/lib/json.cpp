#include <billhook/core/json-inl.hpp>
