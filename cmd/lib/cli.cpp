#include <billhook/cli/command-inl.hpp>
#include <billhook/cli/input-inl.hpp>
#include <billhook/cli/output-inl.hpp>
#include <billhook/cli/stage-inl.hpp>
