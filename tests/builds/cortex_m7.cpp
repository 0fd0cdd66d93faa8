// The loop of examples/sensor.cpp, for a Cortex-M7 with no operating system. It prints each call's
// deepest stack, by semihosting, and fails if one is over 2 kB or if the filter goes wrong.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <linbayes/fit.hpp>
#include <optional>

namespace {

namespace lb = linbayes;
using Model = lb::Posterior<float, 3>;

enum class Request : std::uint8_t { write = 0x04, exit = 0x18 };

void ask_host([[maybe_unused]] Request request, [[maybe_unused]] std::uintptr_t argument) {
#ifdef __arm__
  asm volatile("mov r0, %0; mov r1, %1; bkpt 0xab"
               :
               : "r"(static_cast<unsigned>(request)), "r"(argument)
               : "r0", "r1", "memory");
#endif
}

void print(const char* text) { ask_host(Request::write, reinterpret_cast<std::uintptr_t>(text)); }

/// The most stack that a kind of call has taken, by how much of a pattern it overwrote.
struct Depth {
  const char* name;
  std::size_t bytes = 0;

  template <class Call>
  [[gnu::noinline]] void measure(const Call& call) {
    constexpr std::size_t words = 4096;
    constexpr std::uint32_t pattern = 0xC5A3'9E17;
    volatile std::uint32_t* top = nullptr;
#ifdef __arm__
    asm volatile("mov %0, sp" : "=r"(top));
#endif
    volatile std::uint32_t* deepest = top - words;
    for (std::size_t i = 0; i < words; ++i) {
      deepest[i] = pattern;
    }
    run(call);
    while (*deepest == pattern) {
      ++deepest;
    }
    bytes = std::max(bytes, static_cast<std::size_t>(top - deepest) * sizeof(pattern));
  }

  template <class Call>
  [[gnu::noinline]] static void run(const Call& call) {
    call();
  }

  [[nodiscard]] bool report() const {
    std::array digits{' ', '0', '0', '0', '0', '0', '\n', '\0'};
    for (std::size_t place = 5, left = bytes; place > 0; --place, left /= 10) {
      digits[place] = left > 0 ? static_cast<char>('0' + left % 10) : ' ';
    }
    print(name);
    print(digits.data());
    return bytes < 2048;
  }
};

std::optional<Model> model;

}  // namespace

#ifdef __arm__
/// Turns on the floating-point unit, and enters the C library.
extern "C" [[gnu::naked]] void reset() {
  asm("ldr r0, =0xE000ED88; mov r1, #0xF00000; str r1, [r0]; dsb; isb; b _start");
}
asm(".pushsection .vectors, \"aR\"; .word 0x80000, reset; .popsection");
#endif

int main() {
  std::array depths{Depth{"stack of the constructors"}, Depth{"stack of forget"},
                    Depth{"stack of predict_one and interval"}, Depth{"stack of try_update_one"}};
  depths[0].measure([] { model.emplace(lb::Prior<float, 3>::ridge(3, 0.01)); });
  std::uint32_t state = 1;
  const auto uniform = [&] {
    return static_cast<float>((state = 1664525 * state + 1013904223) >> 8U) * 0x1p-23F - 1;
  };
  int alarms = 0;
  int refusals = 0;
  for (int step = 0; step < 400; ++step) {
    const Eigen::Vector3f inputs{uniform(), uniform(), uniform()};
    const float reading = inputs.dot(Eigen::Vector3f(1.5F, -0.7F, 0.2F)) + 0.1F * uniform() +
                          (step % 100 == 99 ? 2.0F : 0.0F);
    depths[1].measure([] { model->forget(0.98); });
    lb::Interval<float> usual{reading, reading};
    if (model && model->is_proper()) {
      depths[2].measure([&] { usual = model->predict_one(inputs).interval(1 - 1e-6); });
    }
    if (reading < usual.lower || reading > usual.upper) {
      ++alarms;
    } else {
      depths[3].measure(
          [&] { refusals += model->try_update_one(inputs, reading) != lb::Status::ok ? 1 : 0; });
    }
  }
  bool passed = alarms == 4 && refusals == 0;
  for (const Depth& depth : depths) {
    passed = depth.report() && passed;
  }
  constexpr std::uintptr_t finished = 0x20026;
  ask_host(Request::exit, passed ? finished : 0);
}
