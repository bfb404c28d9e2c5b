#include <billhook/budget/ledger-inl.hpp>
