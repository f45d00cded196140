// Virtual functions and destructors, pointers to members, and typeid.
#include <cstdio>
#include <memory>
#include <typeinfo>

struct Shape {
  Shape() { std::printf("building a %s\n", name()); }
  virtual ~Shape() { std::printf("dropping a %s\n", name()); }
  virtual const char *name() const { return "shape"; }
  virtual int area() const = 0;
};
struct Box : Shape {
  int w, h;
  Box(int w, int h) : w(w), h(h) {}
  const char *name() const override { return "box"; }
  int area() const override { return w * h; }
};
struct Square final : Box {
  explicit Square(int side) : Box(side, side) {}
  ~Square() override { std::printf("%s of %d\n", name(), w); }
  const char *name() const override { return "square"; }
};

int main() {
  std::unique_ptr<Shape> shapes[] = {std::make_unique<Box>(2, 3), std::make_unique<Square>(4)};
  int (Shape::*measure)() const = &Shape::area;
  for (auto &shape : shapes) {
    Shape &it = *shape;
    std::printf("%s %d %s %d\n", it.name(), (it.*measure)(), typeid(it).name(), typeid(it) == typeid(Box));
  }
  std::shared_ptr<Shape> shared = std::make_shared<Square>(5), other = shared;
  std::printf("%ld %d\n", shared.use_count(), other->area());
}
