; On narrow subgroups, three shuffles from one lane are one exchange. The fourth needs the first's
; result, so it is another, and two sums are a third. Threads 0 to 3 have x = 1 to 4.
; RUN: run --grid 4 --threadgroup 4 --buffer out=zeros:96 --print out:u32
; EACH: lanes targets
; CHECK: 2 20 200 1 10 100 1 10 100 2 10 100 4 40 400 3 10 100 3 30 300 4 10 100
; RUN: translate --subgroup-size 8
; CHECK-COUNT-3: OpControlBarrier

define void @k(ptr addrspace(1) %out, i32 %i) {
  %x = add i32 %i, 1
  %tens = mul i32 %x, 10
  %hundreds = mul i32 %x, 100
  %a = call i32 @air.simd_shuffle_xor.u.i32(i32 %x, i16 1)
  %b = call i32 @air.simd_shuffle_xor.u.i32(i32 %tens, i16 1)
  %c = call i32 @air.simd_shuffle_xor.u.i32(i32 %hundreds, i16 1)
  %d = call i32 @air.simd_shuffle_xor.u.i32(i32 %a, i16 1)
  %e = call i32 @air.simd_sum.u.i32(i32 %x)
  %f = call i32 @air.simd_sum.u.i32(i32 %tens)
  %with_a = insertvalue [6 x i32] undef, i32 %a, 0
  %with_b = insertvalue [6 x i32] %with_a, i32 %b, 1
  %with_c = insertvalue [6 x i32] %with_b, i32 %c, 2
  %with_d = insertvalue [6 x i32] %with_c, i32 %d, 3
  %with_e = insertvalue [6 x i32] %with_d, i32 %e, 4
  %row = insertvalue [6 x i32] %with_e, i32 %f, 5
  %to = getelementptr [6 x i32], ptr addrspace(1) %out, i32 %i
  store [6 x i32] %row, ptr addrspace(1) %to
  ret void
}

declare i32 @air.simd_shuffle_xor.u.i32(i32, i16)
declare i32 @air.simd_sum.u.i32(i32)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2}, !3}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}
!2 = !{i32 1, !"air.thread_index_in_threadgroup"}
!3 = !{!"air.max_work_group_size", i32 64}
