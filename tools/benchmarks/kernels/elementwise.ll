; y = a * x + y.

define void @elementwise(ptr addrspace(2) noalias %a, ptr addrspace(1) noalias %x, ptr addrspace(1) noalias %y, i32 %i) {
  %index = zext i32 %i to i64
  %x.at = getelementptr inbounds float, ptr addrspace(1) %x, i64 %index
  %y.at = getelementptr inbounds float, ptr addrspace(1) %y, i64 %index
  %scale = load float, ptr addrspace(2) %a, align 4
  %from = load float, ptr addrspace(1) %x.at, align 4
  %old = load float, ptr addrspace(1) %y.at, align 4
  %product = fmul fast float %scale, %from
  %new = fadd fast float %product, %old
  store float %new, ptr addrspace(1) %y.at, align 4
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @elementwise, !{}, !{!1, !2, !3, !4}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write"}
!3 = !{i32 2, !"air.buffer", !"air.location_index", i32 2, i32 1, !"air.read_write"}
!4 = !{i32 3, !"air.thread_position_in_grid"}
