#include <billhook/worktree/base-inl.hpp>
#include <billhook/worktree/checkout-inl.hpp>
#include <billhook/worktree/furnish-inl.hpp>
#include <billhook/worktree/reading-inl.hpp>
#include <billhook/worktree/salvage-inl.hpp>
#include <billhook/worktree/sandbox-inl.hpp>
#include <billhook/worktree/survey-inl.hpp>
#include <billhook/worktree/worktrees-inl.hpp>
