; The functions of the tests of confinement. Each follows the pointers in `links`.

; out[i] = links[i][0]; links[i][0] = 100 + i
define void @swap(ptr addrspace(1) %out, ptr addrspace(2) %links, i32 %i) {
  %link = getelementptr i64, ptr addrspace(2) %links, i32 %i
  %p = load ptr addrspace(1), ptr addrspace(2) %link, align 8
  %old = load i32, ptr addrspace(1) %p, align 4
  %new = add i32 %i, 100
  store i32 %new, ptr addrspace(1) %p, align 4
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %old, ptr addrspace(1) %at, align 4
  ret void
}

; out[i] = atomic_fetch_add(links[i], 5), through an integer
define void @add(ptr addrspace(1) %out, ptr addrspace(2) %links, i32 %i) {
  %link = getelementptr i64, ptr addrspace(2) %links, i32 %i
  %number = load i64, ptr addrspace(2) %link, align 8
  %p = inttoptr i64 %number to ptr addrspace(1)
  %old = call i32 @air.atomic.global.add.u.i32(ptr addrspace(1) %p, i32 5, i32 0, i32 2, i1 true)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %old, ptr addrspace(1) %at, align 4
  ret void
}

; Reads four words from links[0] as a vector, and the same as four neighbouring loads.
define void @four(ptr addrspace(1) %out, ptr addrspace(2) %links, i32 %i) {
  %p = load ptr addrspace(1), ptr addrspace(2) %links, align 8
  %p1 = getelementptr i32, ptr addrspace(1) %p, i32 1
  %p2 = getelementptr i32, ptr addrspace(1) %p, i32 2
  %p3 = getelementptr i32, ptr addrspace(1) %p, i32 3
  %whole = load <4 x i32>, ptr addrspace(1) %p, align 16
  %x = load i32, ptr addrspace(1) %p, align 4
  %y = load i32, ptr addrspace(1) %p1, align 4
  %z = load i32, ptr addrspace(1) %p2, align 4
  %w = load i32, ptr addrspace(1) %p3, align 4
  %v0 = insertelement <4 x i32> undef, i32 %x, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %y, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %z, i32 2
  %v3 = insertelement <4 x i32> %v2, i32 %w, i32 3
  store <4 x i32> %whole, ptr addrspace(1) %out, align 16
  %next = getelementptr i32, ptr addrspace(1) %out, i32 4
  store <4 x i32> %v3, ptr addrspace(1) %next, align 16
  ret void
}

; memcpy(links[0], links[1], links[2])
define void @copy(ptr addrspace(1) %out, ptr addrspace(2) %links, i32 %i) {
  %second = getelementptr i64, ptr addrspace(2) %links, i32 1
  %third = getelementptr i64, ptr addrspace(2) %links, i32 2
  %to = load ptr addrspace(1), ptr addrspace(2) %links, align 8
  %from = load ptr addrspace(1), ptr addrspace(2) %second, align 8
  %bytes = load i64, ptr addrspace(2) %third, align 8
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) %to, ptr addrspace(1) %from, i64 %bytes, i1 false)
  ret void
}

; out[0] = *links[0], a word that claims no alignment
define void @unaligned(ptr addrspace(1) %out, ptr addrspace(2) %links, i32 %i) {
  %p = load ptr addrspace(1), ptr addrspace(2) %links, align 8
  %word = load i32, ptr addrspace(1) %p, align 1
  store i32 %word, ptr addrspace(1) %out, align 4
  ret void
}

; out[0] = the sum of the first 40,000 words at links[0]
define void @sum(ptr addrspace(1) %out, ptr addrspace(2) %links, i32 %i) {
entry:
  %p = load ptr addrspace(1), ptr addrspace(2) %links, align 8
  br label %loop
loop:
  %n = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %n
  %word = load i32, ptr addrspace(1) %at, align 4
  %more = add i32 %sum, %word
  %next = add i32 %n, 1
  %again = icmp ult i32 %next, 40000
  br i1 %again, label %loop, label %done
done:
  store i32 %more, ptr addrspace(1) %out, align 4
  ret void
}

%point = type <{ <4 x float>, float, float }>

; A point in the middle, with the value *links[0].
define %point @place(ptr addrspace(2) %links) {
  %p = load ptr addrspace(1), ptr addrspace(2) %links, align 8
  %value = load float, ptr addrspace(1) %p, align 4
  %all = insertvalue %point <{ <4 x float> <float 0.0, float 0.0, float 0.5, float 1.0>, float 1.0, float undef }>, float %value, 2
  ret %point %all
}

; value + *links[0]
define float @shade(float %value, ptr addrspace(2) %links) {
  %p = load ptr addrspace(1), ptr addrspace(2) %links, align 8
  %term = load float, ptr addrspace(1) %p, align 4
  %sum = fadd float %value, %term
  ret float %sum
}

declare i32 @air.atomic.global.add.u.i32(ptr addrspace(1), i32, i32, i32, i1)
declare void @llvm.memcpy.p1.p1.i64(ptr addrspace(1), ptr addrspace(1), i64, i1)

!air.kernel = !{!0, !1, !2, !3, !4, !5}
!air.vertex = !{!6}
!air.fragment = !{!7}
!0 = !{ptr @swap, !{}, !10}
!1 = !{ptr @add, !{}, !10}
!2 = !{ptr @four, !{}, !10}
!3 = !{ptr @copy, !{}, !10}
!4 = !{ptr @unaligned, !{}, !10}
!5 = !{ptr @sum, !{}, !10}
!6 = !{ptr @place, !{!20, !21, !22}, !{!23}}
!7 = !{ptr @shade, !{!24}, !{!25, !12}}
!10 = !{!11, !12, !13}
!11 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_type_size", i32 4, !"air.arg_type_align_size", i32 4, !"air.arg_type_name", !"uint", !"air.arg_name", !"out"}
!12 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read", !"air.address_space", i32 2, !"air.arg_type_size", i32 8, !"air.arg_type_align_size", i32 8, !"air.arg_type_name", !"ulong", !"air.arg_name", !"links"}
!13 = !{i32 2, !"air.thread_position_in_grid", !"air.arg_type_name", !"uint", !"air.arg_name", !"i"}
!20 = !{!"air.position", !"air.arg_type_name", !"float4", !"air.arg_name", !"position"}
!21 = !{!"air.point_size", !"air.arg_type_name", !"float", !"air.arg_name", !"size"}
!22 = !{!"air.vertex_output", !"generated(5value)", !"air.arg_type_name", !"float", !"air.arg_name", !"value"}
!23 = !{i32 0, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read", !"air.address_space", i32 2, !"air.arg_type_size", i32 8, !"air.arg_type_align_size", i32 8, !"air.arg_type_name", !"ulong", !"air.arg_name", !"links"}
!24 = !{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"float", !"air.arg_name", !"color"}
!25 = !{i32 0, !"air.fragment_input", !"generated(5value)", !"air.flat", !"air.arg_type_name", !"float", !"air.arg_name", !"value"}
