// The interface of GNU's policy-based priority queue.
#pragma once
#include <functional>

namespace __gnu_pbds {
struct pairing_heap_tag {};
struct binary_heap_tag {};
struct binomial_heap_tag {};
struct rc_binomial_heap_tag {};
struct thin_heap_tag {};

template <class T, class Compare = std::less<T>, class Tag = pairing_heap_tag>
struct priority_queue {
    typedef const T *point_iterator, *point_const_iterator, *iterator, *const_iterator;
    template <class... Arguments> priority_queue(const Arguments &...);
    std::size_t size() const;
    bool empty() const;
    const T &top() const;
    iterator push(const T &), begin() const, end() const;
    void pop(), clear(), erase(iterator), modify(iterator, const T &);
    void join(priority_queue &), swap(priority_queue &);
    template <class Predicate> std::size_t erase_if(Predicate);
    template <class Predicate> void split(Predicate, priority_queue &);
};
}
