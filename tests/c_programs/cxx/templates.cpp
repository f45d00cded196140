// Templates: the standard containers whose nodes the library links.
#include <cstdio>
#include <list>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

template <typename Container> static unsigned digest(const Container &items) {
  unsigned sum = 0;
  for (auto item : items) sum = sum * 31 + item;
  return sum;
}
template <typename... Containers> static void report(const Containers &...each) {
  (std::printf("%zu:%u ", each.size(), digest(each)), ...);
  std::puts("");
}

int main() {
  std::set<int> set;
  std::multiset<int> bag;
  unsigned seed = 1;
  for (int step = 0; step < 400; step++) {
    int key = (seed = seed * 1103515245 + 12345) >> 16 & 63;
    if (!set.insert(key).second) set.erase(key);
    if (step % 8 == 0) bag.insert(key / 4);
  }
  std::list<int> list(set.rbegin(), set.rend()), other{3, 1, 2};
  list.splice(std::next(list.begin()), other, other.begin());
  list.reverse();
  other.swap(list);
  report(set, bag, list, other);
  other.sort();
  other.remove_if([](int n) { return n & 1; });
  while (!set.empty()) set.erase(set.begin());
  report(other, set);

  std::map<std::tuple<int, char>, int> counts;
  std::unordered_map<int, int> squares;
  for (int n = 0; n < 40; n++) counts[{n % 3, 'a' + n % 2}] += squares[n * 7] = n * n;
  for (auto &[key, count] : counts) std::printf("%d%c=%d ", std::get<0>(key), std::get<1>(key), count);
  std::printf("%d %zu\n", squares.at(70), squares.count(71));
}
