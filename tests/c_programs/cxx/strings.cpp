// std::string and std::cout.
#include <iomanip>
#include <iostream>
#include <stdexcept>
#include <string>

static std::string shout(std::string text) { return text + "!" + std::string(2, '?'); }

int main() {
  std::string text = "short", copy(text);
  for (int i = 0; i < 6; i++) (text += std::to_string(i * 111)) += ',';
  text.insert(5, " and longer: ").replace(0, 2, "SH").erase(text.find("333"), 4).pop_back();
  std::cout << text << ' ' << text.size() << ' ' << text.capacity() << std::endl;
  copy.swap(text);
  text = shout(copy.substr(6, 3));
  text.resize(8, '.');
  std::cout << text << ' ' << copy.rfind('4') << ' ' << copy.find_first_of("0123456789") << ' ' << (text < copy)
            << ' ' << (text == "and!??..") << ' ' << std::stoi("  -42 ") << '\n';
  for (char &c : text) c ^= c > '@' ? ' ' : 0;
  try { text.at(20); } catch (const std::out_of_range &error) { std::cout << error.what() << '\n'; }
  try { throw std::invalid_argument("bad " + text); } catch (std::exception &error) { std::cout << error.what() << '\n'; }
  std::cout << 1.0 / 3 << ' ' << 2.5f << ' ' << std::fixed << std::setprecision(2) << 1e6 << ' ' << std::boolalpha << true
            << std::setw(6) << std::setfill('*') << -7L << std::hex << std::showbase << ' ' << 255u << std::left
            << std::setw(4) << "ab" << '|' << std::endl;
  std::cerr << "not compared" << std::endl;
}
