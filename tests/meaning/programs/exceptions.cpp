// Exceptions, virtual calls, templates, inline functions and a static initialiser.
extern "C" int printf(const char *, ...);

namespace {
struct Noisy {
  int id;
  ~Noisy() { printf("drop %d\n", id); }
};

__attribute__((noinline)) int checked(int value, const char *) {
  if (value > 2)
    throw value;
  return value;
}
} // namespace

struct Shape {
  Shape(int sides);
  virtual ~Shape() {}
  virtual int area() const = 0;
  int sides;
};
Shape::Shape(int sides) : sides(sides) {}

struct Square : Shape {
  Square(int edge) : Shape(4), edge(edge) {}
  int area() const override { return edge * edge; }
  int edge;
};

template <typename T> T larger(T a, T b) { return a < b ? b : a; }

inline int next_id() {
  static int last = printf("first id\n");
  return ++last;
}

static Noisy global{next_id()};

static int guarded(int value) {
  Noisy noisy{next_id()};
  return checked(value, "unused") + noisy.id;
}

static int rethrows(int value) {
  try {
    return guarded(value);
  } catch (int caught) {
    if (caught % 2 == 0)
      throw Square(caught);
    return -caught;
  }
}

int main(int count, char **) {
  for (int i = count; i < 5; i++) {
    try {
      printf("%d\n", rethrows(i));
    } catch (const Shape &shape) {
      printf("area %d\n", shape.area());
    }
  }
  Shape *shape = new Square(larger(count, 3));
  int area = shape->area();
  delete shape;
  return area + int(larger(1.5, 2.5));
}
