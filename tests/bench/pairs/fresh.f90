! Pairs that were written after the model was finished. Usage: fresh-openacc wave|long [--fixed]
program fresh
  use iso_c_binding
  implicit none
  include "ranges.inc"
  integer, parameter :: n = 2000000
  real(8), save :: u(n), v(n)
  character(8) :: pair
  logical :: fixed

  call get_command_argument(1, pair)
  fixed = command_argument_count() > 1
  u = 1
  v = 0
  if (pair == "wave") then
    ! Without a data region, each step copies both arrays.
    call advance(2, 40, .false.)
    call push_range("solve"//c_null_char)
    !$acc data copy(u, v) if(fixed)
    call advance(25, 40, .false.)
    !$acc end data
    call pop_range()
  else
    ! Regions this long gain nothing from a queue.
    !$acc data copy(u, v)
    call advance(2, 8000, fixed)
    call push_range("solve"//c_null_char)
    call advance(25, 8000, fixed)
    call pop_range()
    !$acc end data
  end if
  print '(f12.8)', u(7)

contains

  subroutine advance(steps, substeps, queued)
    use openacc
    integer, value :: steps, substeps
    logical :: queued
    integer :: step, i, k, queue
    real(8) :: x, speed

    queue = merge(1, acc_async_sync, queued)
    do step = 1, steps
      !$acc parallel loop gang vector private(x, speed) async(queue)
      do i = 1, n
        x = u(i)
        speed = v(i)
        !$acc loop seq
        do k = 1, substeps
          speed = speed - 1d-3*x
          x = x + 1d-3*speed
        end do
        u(i) = x
        v(i) = speed
      end do
    end do
    !$acc wait
  end subroutine
end program
