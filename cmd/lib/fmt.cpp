#include <billhook/core/fmt-inl.hpp>
