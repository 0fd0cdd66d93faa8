#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "linbayes/core/summary.hpp"
#include "linbayes/detail/format/entry_points.hpp"

namespace linbayes {

namespace detail {

/// Only a communicator that has been told to return its errors gets this far.
inline void check_mpi(int code) {
  if (code != MPI_SUCCESS) {
    fail<IoError>("an MPI call failed, with error code ", code);
  }
}

inline std::vector<Word> to_message(const SummaryState& summary) {
  WordWriter writer;
  writer.integer(summary.inputs);
  writer.integer(summary.outputs);
  write_summary(writer, summary);
  // So that all factors of one shape have one length.
  writer.words().resize(writer.words().size() +
                        static_cast<std::size_t>(RowCensus::room_for(summary.inputs) -
                                                 2 * summary.census.distinct()));
  return std::move(writer.words());
}

inline SummaryState from_message(std::span<const Word> words) {
  WordReader reader(words);
  const Index inputs = reader.integer(most_inputs);
  return read_summary(reader, inputs, reader.integer(most_inputs));
}

/// An MPI_User_function, for one message. MPI gives it no way to fail.
// NOLINTNEXTLINE(readability-non-const-parameter)
inline void merge_messages(void* earlier, void* later, int* /*count*/,
                           MPI_Datatype* type) noexcept {
  MPI_Count bytes = 0;
  MPI_Type_size_x(*type, &bytes);
  const std::span target(static_cast<Word*>(later), static_cast<std::size_t>(bytes) / sizeof(Word));
  SummaryState summary = from_message({static_cast<Word*>(earlier), target.size()});
  merge_summaries(summary, from_message(target), summary.layout());
  std::ranges::copy(to_message(summary), target.begin());
}

/// Merges the ranks' factors, which are all of one size.
inline SummaryState reduce_factors(const SummaryState& summary, MPI_Comm communicator) {
  const std::vector<Word> own = to_message(factored_summary(summary));
  std::vector<Word> all(own.size());
  MPI_Datatype message{};
  MPI_Op merge{};
  check_mpi(MPI_Type_contiguous(static_cast<int>(own.size()), MPI_UINT64_T, &message));
  check_mpi(MPI_Type_commit(&message));
  check_mpi(MPI_Op_create(merge_messages, 0, &merge));
  // MPI_Allreduce may round differently on each rank, and their tuners could then disagree.
  const int reduced = MPI_Reduce(own.data(), all.data(), 1, message, merge, 0, communicator);
  const int shared = MPI_Bcast(all.data(), 1, message, 0, communicator);
  MPI_Op_free(&merge);
  MPI_Type_free(&message);
  check_mpi(reduced);
  check_mpi(shared);
  return from_message(all);
}

/// Each rank in turn sends its held rows to all.
inline SummaryState gather_rows(const SummaryState& summary, MPI_Comm communicator) {
  int ranks = 0;
  check_mpi(MPI_Comm_size(communicator, &ranks));
  SummaryState all = make_summary(summary.inputs, summary.outputs, true);
  const std::vector<Word> own = to_message(summary);
  for (int rank = 0; rank < ranks; ++rank) {
    std::vector<Word> words = own;
    int size = static_cast<int>(words.size());
    check_mpi(MPI_Bcast(&size, 1, MPI_INT, rank, communicator));
    words.resize(static_cast<std::size_t>(size));
    check_mpi(MPI_Bcast(words.data(), size, MPI_UINT64_T, rank, communicator));
    merge_summaries(all, from_message(words), all.layout());
  }
  return all;
}

}  // namespace detail

/// The Summary of all ranks' rows, with the same bits on each. Every rank of the communicator must
/// call it; one with no rows passes an empty Summary. A message has O(d^2) bytes, at any number of
/// rows, and wide rows stay wide. If the ranks' numbers of inputs or outputs differ, all of them
/// throw.
template <Real Scalar, int Inputs, int Outputs>
[[nodiscard]] Summary<Scalar, Inputs, Outputs> all_reduce(
    const Summary<Scalar, Inputs, Outputs>& summary, MPI_Comm communicator = MPI_COMM_WORLD) {
  using detail::check_mpi;
  int is_between_groups = 0;
  check_mpi(MPI_Comm_test_inter(communicator, &is_between_groups));
  if (is_between_groups != 0) {
    detail::fail(
        "all_reduce needs one group of ranks, but this is an inter-communicator; join its groups "
        "with MPI_Intercomm_merge");
  }
  std::array<std::int64_t, 4> most{summary.inputs(), -summary.inputs(), summary.outputs(),
                                   -summary.outputs()};
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, most.data(), 4, MPI_INT64_T, MPI_MAX, communicator));
  if (most[0] != -most[1] || most[2] != -most[3]) {
    detail::fail("all ranks' summaries must have one shape, but they have from ", -most[1], " to ",
                 most[0], " inputs and from ", -most[3], " to ", most[2], " outputs");
  }

  const detail::SummaryState& own = detail::Access::state(summary);
  std::int64_t rows = own.most_rows();
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, &rows, 1, MPI_INT64_T, MPI_SUM, communicator));
  return detail::with_memory(own.peak(rows), [&] {
    return detail::Access::make<Summary<Scalar, Inputs, Outputs>>(
        detail::are_wide(rows, own.inputs) ? detail::gather_rows(own, communicator)
                                           : detail::reduce_factors(own, communicator));
  });
}

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
