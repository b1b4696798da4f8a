//! The derive macros of `bevy_impetus`, which exports them.

use proc_macro::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Error, Fields, parse_macro_input};

/// A layer mask has this many bits.
const MAX_LAYERS: usize = 32;

/// Makes each variant of an enum a collision layer.
///
/// The variant that is marked `#[default]` is the first layer, which is where colliders are unless
/// they say otherwise. The others follow in order, whatever their discriminants. There can be at
/// most 32, and none may have fields. The `PhysicsLayer` trait must be in scope.
#[proc_macro_derive(PhysicsLayer)]
pub fn derive_physics_layer(input: TokenStream) -> TokenStream {
    physics_layer(&parse_macro_input!(input))
        .unwrap_or_else(|error| error.into_compile_error().into())
}

fn physics_layer(input: &DeriveInput) -> syn::Result<TokenStream> {
    let name = &input.ident;
    let Data::Enum(data) = &input.data else {
        return Err(Error::new_spanned(name, "layers must be an enum"));
    };
    if let Some(extra) = data.variants.iter().nth(MAX_LAYERS) {
        let message = format!("there can be at most {MAX_LAYERS} layers");
        return Err(Error::new_spanned(extra, message));
    }
    let mut variants = Vec::from_iter(&data.variants);
    if let Some(variant) = variants
        .iter()
        .find(|it| !matches!(it.fields, Fields::Unit))
    {
        return Err(Error::new_spanned(variant, "a layer cannot have fields"));
    }
    // The sort is stable, so it only moves the default to the front.
    variants.sort_by_key(|variant| !variant.attrs.iter().any(|it| it.path().is_ident("default")));
    let names = variants.iter().map(|variant| &variant.ident);
    let bits = (0..variants.len()).map(|index| 1_u32 << index);
    let all = bits.clone().sum::<u32>();
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    // The trait is named as it is in scope, so that the crate may be renamed.
    let tokens = quote! {
        #[automatically_derived]
        impl #parameters PhysicsLayer for #name #arguments #bounds {
            fn to_bits(&self) -> u32 {
                match *self {
                    #(Self::#names => #bits,)*
                }
            }

            fn all_bits() -> u32 {
                #all
            }
        }
    };
    Ok(tokens.into())
}
