#include <billhook/budget/books-inl.hpp>
#include <billhook/budget/ledger-inl.hpp>
