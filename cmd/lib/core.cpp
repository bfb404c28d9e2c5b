#include <billhook/core/money-inl.hpp>
#include <billhook/core/reader-inl.hpp>
#include <billhook/core/text-inl.hpp>
#include <billhook/core/time-inl.hpp>
