; Eight threads count, take a signed minimum, add floats, and multiply floats by compare-exchange.
; EACH: pointers portable
; RUN: run --grid 8 --threadgroup 8 --buffer ints=i32:0,0 --buffer floats=f32:0,1 --print ints:i32 --print floats:f32
; CHECK: 8 -7
; CHECK: 4 256

define void @k(ptr addrspace(1) %ints, ptr addrspace(1) %floats, i32 %tid) {
entry:
  %expected = alloca float
  %0 = call i32 @air.atomic.global.add.u.i32(ptr addrspace(1) %ints, i32 1, i32 0, i32 2, i1 true)
  %least = getelementptr i32, ptr addrspace(1) %ints, i64 1
  %negated = sub i32 0, %tid
  %1 = call i32 @air.atomic.global.min.s.i32(ptr addrspace(1) %least, i32 %negated, i32 0, i32 2, i1 true)
  %2 = call float @air.atomic.global.add.f32(ptr addrspace(1) %floats, float 0.5, i32 0, i32 2, i1 true)
  %product = getelementptr float, ptr addrspace(1) %floats, i64 1
  store float 1.0, ptr %expected
  br label %try
try:
  %old = load float, ptr %expected
  %new = fmul float %old, 2.0
  %found = call float @air.atomic.global.cmpxchg.weak.f32(ptr addrspace(1) %product, ptr %expected, float %new, i32 0, i32 0, i32 2, i1 true)
  %won = fcmp ueq float %old, %found
  br i1 %won, label %done, label %try
done:
  ret void
}

declare i32 @air.atomic.global.add.u.i32(ptr addrspace(1), i32, i32, i32, i1)
declare i32 @air.atomic.global.min.s.i32(ptr addrspace(1), i32, i32, i32, i1)
declare float @air.atomic.global.add.f32(ptr addrspace(1), float, i32, i32, i1)
declare float @air.atomic.global.cmpxchg.weak.f32(ptr addrspace(1), ptr, float, i32, i32, i32, i1)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2, !3}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"ints"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"floats"}
!3 = !{i32 2, !"air.thread_position_in_grid"}
