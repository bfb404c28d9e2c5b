#include <billhook/patch/guard-inl.hpp>
