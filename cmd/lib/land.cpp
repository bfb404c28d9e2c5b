#include <billhook/land/intent-inl.hpp>
