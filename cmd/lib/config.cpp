#include <billhook/config/config-inl.hpp>
