// std::vector with the standard algorithms, and the errors that it throws.
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <stdexcept>
#include <vector>

struct Unsorted : std::runtime_error { using runtime_error::runtime_error; };

int main() {
  std::vector<int> numbers;
  for (int i = 0; i < 40; i++) numbers.push_back(i * 37 % 41);
  numbers.erase(std::remove_if(numbers.begin(), numbers.end(), [](int n) { return n % 3 == 0; }), numbers.end());
  numbers.insert(numbers.begin() + 2, {-1, -2});
  try {
    if (!std::is_sorted(numbers.begin(), numbers.end())) throw Unsorted("not sorted yet");
  } catch (const std::exception &error) { std::puts(error.what()); }
  std::sort(numbers.begin(), numbers.end());
  for (int n : numbers) std::printf("%d ", n);
  std::vector<std::vector<int>> rows(3, numbers);
  rows.emplace_back(5, 2);
  std::vector<bool> flags(70);
  flags[67] = true;
  std::printf("%d %td\n", std::accumulate(rows[3].begin(), rows[3].end(), 0), std::count(flags.begin(), flags.end(), true));
  try { rows.at(4); } catch (const std::out_of_range &error) { std::puts(error.what()); }
  try { numbers.reserve(-1); } catch (const std::logic_error &error) { std::puts(error.what()); }
}
