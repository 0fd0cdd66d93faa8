#pragma once

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "linbayes/core/summary.hpp"
#include "linbayes/io/words.hpp"

namespace linbayes {

namespace detail {

/// Only a communicator that has been told to return its errors gets this far.
inline void check_mpi(int code) {
  if (code != MPI_SUCCESS) {
    fail<IoError>("an MPI call failed, with error code ", code);
  }
}

inline std::vector<Word> to_message(const Accumulator<Eigen::Dynamic>& state) {
  WordWriter writer;
  writer.integer(state.factor.size());
  write_state(writer, state);
  return std::move(writer.words());
}

inline Accumulator<Eigen::Dynamic> from_message(std::span<const Word> words) {
  WordReader reader(words);
  const Index size = reader.integer(reader.left());
  return read_state(reader, size, Intercept::yes);
}

/// An MPI_User_function, for one message. MPI gives it no way to fail.
// NOLINTNEXTLINE(readability-non-const-parameter)
inline void merge_messages(void* earlier, void* later, int* /*count*/,
                           MPI_Datatype* type) noexcept {
  MPI_Count bytes = 0;
  MPI_Type_size_x(*type, &bytes);
  const std::span target(static_cast<Word*>(later), static_cast<std::size_t>(bytes) / sizeof(Word));
  Accumulator<Eigen::Dynamic> state = from_message({static_cast<Word*>(earlier), target.size()});
  const Accumulator<Eigen::Dynamic> other = from_message(target);
  merge(state.factor, other.factor);
  state.tally += other.tally;
  std::ranges::copy(to_message(state), target.begin());
}

}  // namespace detail

/// The Summary of all ranks' rows, with the same bits on each. Every rank of the communicator must
/// call it; one with no rows passes an empty Summary. A message has O(d^2) bytes, at any number of
/// rows. If the ranks' numbers of inputs or outputs differ, all of them throw.
template <Real Scalar, int Inputs, int Outputs>
[[nodiscard]] Summary<Scalar, Inputs, Outputs> all_reduce(
    const Summary<Scalar, Inputs, Outputs>& summary, MPI_Comm communicator = MPI_COMM_WORLD) {
  using detail::check_mpi;
  std::array<std::int64_t, 4> most{summary.inputs(), -summary.inputs(), summary.outputs(),
                                   -summary.outputs()};
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, most.data(), 4, MPI_INT64_T, MPI_MAX, communicator));
  if (most[0] != -most[1] || most[2] != -most[3]) {
    detail::fail("all ranks' summaries must have one shape, but they have from ", -most[1], " to ",
                 most[0], " inputs and from ", -most[3], " to ", most[2], " outputs");
  }

  const detail::Need need =
      Summary<Scalar, Inputs, Outputs>::State::peak(summary.inputs() + summary.outputs());
  std::vector<detail::Word> own;
  std::vector<detail::Word> all;
  detail::with_memory(need, [&] {
    own = detail::to_message({summary.state().factor, summary.state().tally});
    all.resize(own.size());
  });
  MPI_Datatype message{};
  MPI_Op merge{};
  check_mpi(MPI_Type_contiguous(static_cast<int>(own.size()), MPI_UINT64_T, &message));
  check_mpi(MPI_Type_commit(&message));
  check_mpi(MPI_Op_create(detail::merge_messages, 0, &merge));
  // MPI_Allreduce may round differently on each rank, and their tuners could then disagree.
  const int reduced = MPI_Reduce(own.data(), all.data(), 1, message, merge, 0, communicator);
  const int shared = MPI_Bcast(all.data(), 1, message, 0, communicator);
  MPI_Op_free(&merge);
  MPI_Type_free(&message);
  check_mpi(reduced);
  check_mpi(shared);
  return detail::with_memory(need, [&] {
    return Summary<Scalar, Inputs, Outputs>(summary.inputs(), detail::from_message(all));
  });
}

}  // namespace linbayes
