#include <billhook/ticket/files-inl.hpp>
#include <billhook/ticket/job-inl.hpp>
#include <billhook/ticket/notes-inl.hpp>
#include <billhook/ticket/pause-inl.hpp>
#include <billhook/ticket/ticket-inl.hpp>
#include <billhook/ticket/tickets-inl.hpp>
