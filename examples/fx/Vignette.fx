// Darkens the corners of the picture, more so when the scene is bright.
//
//   shadevet check examples/fx/Vignette.fx
//   shadevet reflect examples/fx/Vignette.fx
//   shadevet compile examples/fx/Vignette.fx -o vignette

#include "Screen.fxh"

#ifndef VIGNETTE_SAMPLES
	#define VIGNETTE_SAMPLES 8 // In each direction, for measuring the scene.
#endif

uniform float Strength <
	ui_type = "slider";
	ui_min = 0.0; ui_max = 1.0;
> = 0.6;

uniform float3 Tint <
	ui_type = "color";
	ui_tooltip = "What the corners fade to.";
> = float3(0.02, 0.0, 0.05);

texture BrightnessTex { Format = R32F; };
sampler Brightness { Texture = BrightnessTex; };
storage BrightnessOut { Texture = BrightnessTex; };

groupshared uint total;

[numthreads(VIGNETTE_SAMPLES, VIGNETTE_SAMPLES, 1)]
void Measure(uint3 id : SV_GroupThreadID, uint index : SV_GroupIndex)
{
	if (index == 0)
		total = 0;
	barrier();

	const float2 uv = (id.xy + 0.5) / VIGNETTE_SAMPLES;
	const float luma = Screen::Luma(tex2Dlod(Screen::Color, float4(uv, 0, 0)).rgb);
	atomicAdd(total, uint(saturate(luma) * 255));
	barrier();

	if (index == 0)
		tex2Dstore(BrightnessOut, 0, total / (255.0 * VIGNETTE_SAMPLES * VIGNETTE_SAMPLES));
}

float3 Darken(float4 position : SV_Position, float2 uv : TEXCOORD) : SV_Target
{
	const float radius = length((uv - 0.5) * float2(Screen::Aspect, 1));
	const float amount = Strength * lerp(0.5, 1.0, tex2Dfetch(Brightness, 0).r);
	return lerp(tex2D(Screen::Color, uv).rgb, Tint, amount * smoothstep(0.4, 1.0, radius));
}

technique Vignette < ui_tooltip = "Darkens the corners."; >
{
	pass Measure
	{
		ComputeShader = Measure;
		DispatchSizeX = 1;
		DispatchSizeY = 1;
	}
	pass Darken
	{
		VertexShader = Screen::Cover;
		PixelShader = Darken;
	}
}
