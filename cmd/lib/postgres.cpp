#include <billhook/store/postgres-inl.hpp>
