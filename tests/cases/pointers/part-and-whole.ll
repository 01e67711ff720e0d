; Threadgroup memory and a buffer, each reached as floats and as vectors of them.
; EACH: pointers portable
; RUN: run --grid 4 --threadgroup 4 --buffer data=f32:1,2,3,4,0,0,0,0,0 --print data:f32
; CHECK: 1 2 3 4 4 3 2 1 10

@tile = internal addrspace(3) global [4 x float] undef

define void @k(ptr addrspace(1) %data, i32 %tid) {
  %from = getelementptr float, ptr addrspace(1) %data, i32 %tid
  %value = load float, ptr addrspace(1) %from
  %mirror = sub i32 3, %tid
  %to = getelementptr float, ptr addrspace(3) @tile, i32 %mirror
  store float %value, ptr addrspace(3) %to
  call void @air.wg.barrier(i32 2, i32 1)
  %first = icmp eq i32 %tid, 0
  br i1 %first, label %write, label %done
write:
  %all = load <4 x float>, ptr addrspace(3) @tile
  %second = getelementptr <4 x float>, ptr addrspace(1) %data, i32 1
  store <4 x float> %all, ptr addrspace(1) %second
  %sum = call float @air.dot.v4f32(<4 x float> %all, <4 x float> <float 1.0, float 1.0, float 1.0, float 1.0>)
  %last = getelementptr float, ptr addrspace(1) %data, i32 8
  store float %sum, ptr addrspace(1) %last
  br label %done
done:
  ret void
}

declare void @air.wg.barrier(i32, i32)
declare float @air.dot.v4f32(<4 x float>, <4 x float>)

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"data"}
!2 = !{i32 1, !"air.thread_position_in_grid"}
