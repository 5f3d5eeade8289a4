! Pairs that were used while the model was written. Usage: known-openacc EDGE STEPS [--fixed]
! The slow form has no data region, so each compute region copies its arrays.
program known
  use iso_c_binding
  implicit none
  include "ranges.inc"
  real(8), allocatable :: field(:, :), next(:, :)
  character(16) :: word
  integer :: n, steps

  call get_command_argument(1, word)
  read (word, *) n
  call get_command_argument(2, word)
  read (word, *) steps
  allocate (field(n, n), next(n, n), source=0d0)
  field(1, :) = 1
  call relax(field, next, 2)

  call push_range("solve"//c_null_char)
  !$acc data copy(field, next) if(command_argument_count() > 2)
  call relax(field, next, steps)
  !$acc end data
  call pop_range()
  print '(f16.6)', sum(field)

contains

  subroutine relax(a, b, count)
    real(8) :: a(n, n), b(n, n)
    integer :: count, step, i, j, m

    m = n - 1
    do step = 1, count
      !$acc parallel loop collapse(2)
      do j = 2, m
        do i = 2, m
          b(i, j) = (a(i - 1, j) + a(i + 1, j) + a(i, j - 1) + a(i, j + 1))/4
        end do
      end do
      !$acc parallel loop collapse(2)
      do j = 2, m
        do i = 2, m
          a(i, j) = b(i, j)
        end do
      end do
    end do
  end subroutine
end program
