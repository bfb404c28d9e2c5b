#include <billhook/worktree/arrive-inl.hpp>
#include <billhook/worktree/send-inl.hpp>
