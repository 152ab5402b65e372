// The interface of GNU's policy-based containers. Without it, most errors in a file that includes
// this header would be suppressed, as for any missing header.
#pragma once
#include <map>
#include <set>
#include <type_traits>

namespace __gnu_pbds {
struct null_type {};
struct rb_tree_tag {};
struct splay_tree_tag {};
struct ov_tree_tag {};
template <class, class, class, class> struct null_node_update {};
template <class, class, class, class> struct tree_order_statistics_node_update {};

template <class Key, class Mapped, class Compare>
using __base = typename std::conditional<std::is_same<Mapped, null_type>::value,
                                         std::set<Key, Compare>, std::map<Key, Mapped, Compare> >::type;

template <class Key, class Mapped, class Compare = std::less<Key>, class Tag = rb_tree_tag,
          template <class, class, class, class> class Update = null_node_update>
struct tree : __base<Key, Mapped, Compare> {
    typedef __base<Key, Mapped, Compare> __container;
    using __container::__container;
    typedef typename __container::iterator point_iterator;
    point_iterator find_by_order(std::size_t) const;
    std::size_t order_of_key(const Key &) const;
    void join(tree &);
    void split(const Key &, tree &);
};

struct pat_trie_tag {};
template <class...> struct trie_string_access_traits {};
template <class, class, class, class> struct trie_prefix_search_node_update {};
template <class Key, class Mapped, class Traits = void, class Tag = pat_trie_tag,
          template <class, class, class, class> class Update = null_node_update>
struct trie : tree<Key, Mapped> {
    typedef typename tree<Key, Mapped>::iterator iterator;
    std::pair<iterator, iterator> prefix_range(const Key &);
};

struct __any_order {
    template <class Key> bool operator()(const Key &, const Key &) const;
};
template <class Key, class Mapped, class... Policies>
struct gp_hash_table : tree<Key, Mapped, __any_order> {
    template <class... Arguments> gp_hash_table(const Arguments &...);
};
template <class Key, class Mapped, class... Policies>
using cc_hash_table = gp_hash_table<Key, Mapped, Policies...>;
}
