! Jacobi steps on a small plate, with two small regions a step.
program plate
  implicit none
  integer, parameter :: n = 64, steps = 1000
  real(8) :: field(n, n), next(n, n)
  integer :: step, i, j

  field = 0
  field(1, :) = 1
  next = field
  !$acc data copy(field) copyin(next)
  do step = 1, steps
    !$acc parallel loop collapse(2) present(field, next)  ! site: average
    do j = 2, n - 1
      do i = 2, n - 1
        next(i, j) = (field(i - 1, j) + field(i + 1, j) + field(i, j - 1) + field(i, j + 1)) / 4
      end do
    end do
    !$acc parallel loop collapse(2) present(field, next)  ! site: copy
    do j = 2, n - 1
      do i = 2, n - 1
        field(i, j) = next(i, j)
      end do
    end do
  end do
  !$acc end data
  print '(f12.6)', sum(field)
end program
