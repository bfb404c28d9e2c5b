#include <billhook/agent/engine-inl.hpp>
