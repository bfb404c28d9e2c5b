#include <billhook/sys/file-inl.hpp>
#include <billhook/sys/keeper-inl.hpp>
#include <billhook/sys/others-inl.hpp>
#include <billhook/sys/proc-inl.hpp>
#include <billhook/sys/process-inl.hpp>
#include <billhook/sys/relay-inl.hpp>
#include <billhook/sys/secrets-inl.hpp>
#include <billhook/sys/signal-inl.hpp>
