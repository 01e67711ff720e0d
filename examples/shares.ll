; Each weight's share of its SIMD-group's total, with line information for this shares.metal:
;
;   1  kernel void shares(device const int* weights, device float* out,
;   2                     uint i [[thread_position_in_grid]]) {
;   3    float weight = abs(weights[i]);
;   4    float total = simd_sum(weight);
;   5    out[i] = weight / total;
;   6  }

define void @shares(ptr addrspace(1) %weights, ptr addrspace(1) %out, i32 %i) !dbg !10 {
  %index = zext i32 %i to i64, !dbg !13
  %from = getelementptr inbounds i32, ptr addrspace(1) %weights, i64 %index, !dbg !13
  %signed = load i32, ptr addrspace(1) %from, align 4, !dbg !13
  %size = call i32 @air.abs.s.i32(i32 %signed), !dbg !13
  %weight = call float @air.convert.f.f32.s.i32(i32 %size), !dbg !13
  %total = call float @air.simd_sum.f32(float %weight), !dbg !14
  %share = fdiv float %weight, %total, !dbg !15
  %to = getelementptr inbounds float, ptr addrspace(1) %out, i64 %index, !dbg !15
  store float %share, ptr addrspace(1) %to, align 4, !dbg !15
  ret void
}

declare i32 @air.abs.s.i32(i32)
declare float @air.convert.f.f32.s.i32(i32)
declare float @air.simd_sum.f32(float)

!air.kernel = !{!0}
!0 = !{ptr @shares, !{}, !{!1, !2, !3}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read", !"air.address_space", i32 1, !"air.arg_type_name", !"int", !"air.arg_name", !"weights"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.address_space", i32 1, !"air.arg_type_name", !"float", !"air.arg_name", !"out"}
!3 = !{i32 2, !"air.thread_position_in_grid", !"air.arg_type_name", !"uint", !"air.arg_name", !"i"}

!llvm.module.flags = !{!7}
!llvm.dbg.cu = !{!8}
!7 = !{i32 2, !"Debug Info Version", i32 3}
!8 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !9, emissionKind: LineTablesOnly)
!9 = !DIFile(filename: "shares.metal", directory: "")
!10 = distinct !DISubprogram(name: "shares", file: !9, line: 1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !8)
!13 = !DILocation(line: 3, scope: !10)
!14 = !DILocation(line: 4, scope: !10)
!15 = !DILocation(line: 5, scope: !10)
