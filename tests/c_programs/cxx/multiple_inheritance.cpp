// Several bases, virtual ones too: calls, casts and handlers all adjust the pointer.
#include <cstdio>
#include <typeinfo>

struct Root { int root = 1; virtual ~Root() = default; virtual int value() const { return root; } };
struct Left : virtual Root { int left = 20; };
struct Right : virtual Root { int right = 300; int value() const override { return right + root; } };
struct Secret { virtual ~Secret() = default; };
struct Diamond : Left, Right, private Secret { Secret *secret() { return this; } };

struct Twice { int which; virtual ~Twice() = default; };
struct First : Twice { First() { which = 1; } };
struct Second : Twice { Second() { which = 2; } };
struct Both : First, Second {};

__attribute__((noinline)) static void describe(Root *root) {
  Left *left = dynamic_cast<Left *>(root);
  Right *across = dynamic_cast<Right *>(left);
  std::printf("%d %d %d\n", root->value(), left ? left->left : 0, across ? across->right : 0);
}

int main() {
  Diamond diamond;
  Left left;
  Right right;
  describe(&diamond), describe(&left), describe(&right);
  std::printf("%d\n", dynamic_cast<Left *>(diamond.secret()) == nullptr);
  Both both;
  Twice *twice = static_cast<Second *>(&both);
  std::printf("%d %d\n", dynamic_cast<First *>(twice)->which, dynamic_cast<void *>(twice) == &both);
  try { (void)dynamic_cast<Diamond &>(static_cast<Root &>(left)); } catch (const std::bad_cast &e) { std::puts(e.what()); }
  try { throw diamond; } catch (Secret &) { std::puts("private"); } catch (Right &r) { std::printf("%d\n", r.right); }
  try { throw &diamond; } catch (Root *root) { std::printf("%d\n", root->value()); }
  try { throw both; } catch (Twice &) { std::puts("ambiguous"); } catch (Second &s) { std::printf("%d\n", s.which); }
}
